import json
import sqlite3
import subprocess

import msgspec
import pytest

from tests.support import Bench, cli, separate_incidents
from triage.store.audit import START, AuditEntry


def exported(site):
    for decision in site.feed(separate_incidents(4)):
        site.judge(decision.incident, "false_alarm")
    cli("audit", "export", "--config", site.config_file, "--out", site.folder / "audit.jsonl")
    return site.folder / "audit.jsonl"


def failure(path, lines):
    path.write_bytes(b"".join(lines))
    return cli("audit", "verify", path, fails=True)


def test_an_export_names_its_signer_and_a_certificate_pins_it(bench, tmp_path):
    export = exported(bench)
    assert (
        json.loads(export.read_text().splitlines()[1]).items()
        >= {"who": "u1 (U1)", "what": "verdict", "time": "2026-03-02T00:00:00.000+00:00"}.items()
    )
    assert "Intact: 5 entries" in cli("audit", "verify", export)
    for site, fails in ((bench, False), (Bench(tmp_path / "other"), True)):
        (tmp_path / "site.crt").write_text(cli("audit", "certificate", "--config", site.config_file))
        assert "CN=wazuh-triage on" in cli("audit", "verify", export, "--cert", tmp_path / "site.crt", fails=fails)


@pytest.mark.parametrize("kind", ["rsa:2048", "ed25519"])
def test_the_hospitals_own_key(tmp_path, kind):
    subprocess.run(
        [
            "openssl",
            "req",
            "-x509",
            "-newkey",
            kind,
            "-nodes",
            "-keyout",
            "k",
            "-out",
            "c",
            "-subj",
            "/CN=St Elsewhere",
        ],
        cwd=tmp_path,
        check=True,
    )
    export = exported(Bench(tmp_path, signing={"key": "k", "certificate": "c"}))
    assert "CN=St Elsewhere" in cli("audit", "verify", export, "--cert", tmp_path / "c")


def test_changing_removing_reordering_or_cutting_off_fails_and_says_where(bench):
    export = exported(bench)
    lines = export.read_bytes().splitlines(keepends=True)
    for n in range(1, 6):
        before, line, after = lines[:n], lines[n], lines[n + 1 :]
        assert f"line {n + 1}: entry {n} was changed" in failure(
            export, [*before, line.replace(b'"who":"', b'"who":"x'), *after]
        )
        assert f"line {n + 1}: entry {n} was changed" in failure(
            export, [*before, line.replace(b'"who":', b'"who":"x","who":'), *after]
        )
        assert f"line {n + 1}" in failure(export, [*before, *after])
        assert f"line {n + 1}" in failure(export, [*before, after[0], line, *after[1:]])
        assert f"after entry {n} of 5" in failure(export, [*before, line])
    assert "signature" in failure(export, [*lines[:-1], lines[-1][:-40]])
    assert "signature does not fit" in failure(
        export, [lines[0].replace(b'"entries":5', b'"entries":4'), *lines[1:-2], lines[-1]]
    )


def test_a_chain_forged_anew_fails_where_it_departs(bench):
    export = exported(bench)
    header, *entries, seal = export.read_bytes().splitlines(keepends=True)
    forged, previous = [], START
    for line in entries:
        entry = msgspec.json.decode(line.replace(b'"incident":3', b'"incident":9'), type=AuditEntry)
        previous = entry.chained_to(previous)
        forged.append(msgspec.json.encode(msgspec.structs.replace(entry, hash=previous)) + b"\n")
    assert "entry 3 is not the one that was signed" in failure(export, [header, *forged, seal])


def test_the_log_is_append_only_and_a_tampered_one_is_not_signed(bench):
    export = exported(bench)
    for sql in ("DELETE FROM audit", "UPDATE audit SET who = 'x' WHERE seq = 2"):
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            bench.store.write(sql)
    bench.store.write("DROP TRIGGER audit_is_never_changed")
    bench.store.write(sql)
    assert "tampered with at entry 2" in cli(
        "audit", "export", "--config", bench.config_file, "--out", export, fails=True
    )
