"""The calls to the Wazuh indexer, which is OpenSearch. All of them are plain searches.

None opens a point in time or a scroll. Those take a context on every shard of every index that the pattern names,
and the indexer refuses more than 300, which Wazuh's daily indices reach after 100 days.
"""

from base64 import b64encode
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote

import msgspec

from foundation.web import Client, NoAnswer

PAGE = 1000
_TIMEOUT_S = 30
_TIME = "@timestamp"
_PARTIAL = "The indexer gave partial results, so they will be read again. Check its cluster health."
_NOT_OPENSEARCH = "`indexer.url` does not answer like OpenSearch. It is usually on port 9200."
_UNREADABLE = "The indexer cannot be read ({}). Check `indexer.url` and `indexer.ca_file`."
_UNTRUSTED = (
    "The indexer's certificate is not trusted, or is for another name. "
    "Set `indexer.ca_file` to its root-ca.pem, and use the name in the certificate in `indexer.url`."
)
Shape = TypeVar("Shape")


class IndexerError(Exception):
    """The message says the fix, and holds no alert text."""


class Document(NamedTuple):
    index_name: str
    id: str
    ms: int


class _Hit(msgspec.Struct):
    index: str = msgspec.field(name="_index")
    id: str = msgspec.field(name="_id")
    sort: tuple[int, ...] = ()
    source: Any = msgspec.field(default=None, name="_source")


class _Bucket(msgspec.Struct):
    key: int
    doc_count: int


def _between(start_ms: int, end_ms: int | None = None) -> dict[str, Any]:
    return {"range": {_TIME: {"gte": start_ms, "lt": end_ms, "format": "epoch_millis"}}}


def _by_time(order: str) -> dict[str, Any]:
    return {_TIME: {"order": order, "unmapped_type": "date", "numeric_type": "date"}}


def _part(answer: dict[str, Any], shape: type[Shape], *path: str) -> Shape:
    try:
        for key in path:
            answer = answer[key]
        return msgspec.convert(answer, shape)
    except (KeyError, TypeError, msgspec.ValidationError):
        raise IndexerError(_NOT_OPENSEARCH) from None


class Indexer:
    def __init__(self, url: str, index: str, username: str = "", password: str = "", ca_file: str = "") -> None:
        # With a preference, the same copy of each shard answers every time, so counts and pages agree.
        options = "allow_partial_search_results=false&preference=wazuh-triage"
        self._url = f"{url.rstrip('/')}/{quote(index.replace(' ', ''), safe='*,')}/_search?{options}"
        self._client = Client(ca_file, "indexer.ca_file", inside=True, timeout_s=_TIMEOUT_S)
        self._headers = {"Content-Type": "application/json", "Accept-Encoding": "gzip"}
        if username:
            self._headers["Authorization"] = f"Basic {b64encode(f'{username}:{password}'.encode()).decode()}"

    def counts(self, since_ms: int, interval_ms: int, until_ms: int | None = None) -> dict[int, int]:
        """The number of alerts in each interval that has any, by the interval's start, oldest first."""
        histogram = {"field": _TIME, "fixed_interval": f"{interval_ms}ms", "min_doc_count": 1}
        answer = self._search(query=_between(since_ms, until_ms), size=0, aggs={"times": {"date_histogram": histogram}})
        if "aggregations" not in answer and _part(answer, int, "_shards", "total") == 0:
            return {}
        buckets = _part(answer, list[_Bucket], "aggregations", "times", "buckets")
        return {bucket.key: bucket.doc_count for bucket in buckets}

    def latest(self) -> list[Document]:
        """One page, newest first."""
        hits = self._hits(query=_between(0), size=PAGE, sort=[_by_time("desc")], _source=False)
        return [Document(hit.index, hit.id, hit.sort[0]) for hit in hits]

    def pages(self, start_ms: int, end_ms: int) -> Iterator[list[Document]]:
        """Oldest first, without their content. One may come twice, or be missed while the index changes."""
        after: dict[str, Any] = {}
        while True:
            order = [_by_time("asc"), "_doc"]
            hits = self._hits(query=_between(start_ms, end_ms), size=PAGE, sort=order, _source=False, **after)
            yield [Document(hit.index, hit.id, hit.sort[0]) for hit in hits]
            if len(hits) < PAGE:
                return
            # Document numbers repeat across shards, so the next page starts one early.
            after = {"search_after": [hits[-1].sort[0], hits[-1].sort[1] - 1]}

    def fetch(self, documents: Collection[Document]) -> list[bytes]:
        """Up to a page of documents, as lines for the parser, in the order given."""
        times = [document.ms for document in documents]
        wanted = [{"ids": {"values": [document.id for document in documents]}}, _between(min(times), max(times) + 1)]
        hits = {(hit.index, hit.id): hit for hit in self._hits(query={"bool": {"filter": wanted}}, size=10 * PAGE)}
        found = [hits[key] for document in documents if (key := (document.index_name, document.id)) in hits]
        if len(found) < len(documents):
            raise IndexerError(_PARTIAL)
        return [msgspec.json.encode({"_id": hit.id, "_source": hit.source}) for hit in found]

    def _hits(self, **body: Any) -> list[_Hit]:
        hits = _part(self._search(**body), list[_Hit], "hits", "hits")
        if any(len(hit.sort) < len(body.get("sort", ())) for hit in hits):
            raise IndexerError(_NOT_OPENSEARCH)
        return hits

    def _search(self, **body: Any) -> dict[str, Any]:
        request = msgspec.json.encode(body | {"track_total_hits": False})
        try:
            response = self._client.call("POST", self._url, request, self._headers)
            _check_status(response.status)
            answer = msgspec.json.decode(response.body.decode(errors="replace"), type=dict[str, Any])
        except NoAnswer as error:
            raise IndexerError(_UNTRUSTED if error.untrusted else _UNREADABLE.format(error)) from None
        except (msgspec.DecodeError, RecursionError) as error:
            raise IndexerError(_UNREADABLE.format(type(error).__name__)) from None
        total, successful = (_part(answer, int, "_shards", name) for name in ("total", "successful"))
        if answer.get("timed_out") or answer["_shards"].get("failed") or successful < total:
            raise IndexerError(_PARTIAL)
        return answer


def _check_status(status: int) -> None:
    if status in (401, 403):
        raise IndexerError(
            f"The indexer refuses access (HTTP {status}). Check `indexer.username`, INDEXER_PASSWORD, and that the "
            "user's role has `read` on every pattern in `indexer.index`."
        )
    if status != 200:
        raise IndexerError(f"The indexer answers HTTP {status}. Check `indexer.url`, `indexer.index` and its health.")
