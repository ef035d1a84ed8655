import sys

from triage.scenarios import alerts

sys.modules[__name__] = alerts
