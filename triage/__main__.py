from triage.cli import main

main(prog_name="wazuh-triage")
