import sys

from triage.scenarios import hospital

sys.modules[__name__] = hospital
