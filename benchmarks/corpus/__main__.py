"""Write labelled sites for `wazuh-triage train`: python -m benchmarks.corpus DATA OUT"""

from pathlib import Path

from benchmarks.corpus.change import change_site
from benchmarks.corpus.commands import Commands
from benchmarks.corpus.linux import linux_site
from benchmarks.corpus.office import office_site
from benchmarks.corpus.recordings import Recordings
from benchmarks.corpus.services import services_site
from benchmarks.corpus.site import FOLDS, Site
from benchmarks.corpus.windows import windows_site
from benchmarks.tables import arguments

_COUNTS = {"windows": 9, "linux": 4, "services": 6, "office": 2, "change": 8}
# Each site by name, with the one fold of recordings, commands and templates that it draws on.
SITES = {f"{kind}-{number}": number % FOLDS for kind, count in _COUNTS.items() for number in range(count)}


def build(data: Path, folder: Path, seed: int = 0) -> str:
    """Write the site that the folder is named after, and return a line that describes it."""
    fold = SITES[folder.name]
    site, recordings = Site(folder.name, seed, fold), Recordings.read(data, fold)
    commands = Commands.read(data, fold, recordings.everyday)
    builders = {
        "windows": lambda: windows_site(site, recordings, commands),
        "linux": lambda: linux_site(site, commands),
        "services": lambda: services_site(site),
        "office": lambda: office_site(site),
        "change": lambda: change_site(site),
    }
    builders[site.name.partition("-")[0]]()
    return site.write(folder)


if __name__ == "__main__":
    parser = arguments(__doc__, data=True)
    parser.add_argument("out", type=Path, help="gets one labelled folder for each site")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", choices=list(SITES), default=list(SITES), help="the sites to write")
    options = parser.parse_args()
    for name in options.only:
        print(build(options.data, options.out / name, options.seed))
