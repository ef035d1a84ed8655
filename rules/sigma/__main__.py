"""`python -m rules.sigma` compiles our own rules anew. Run it after editing them, and commit the result."""

import sys

from foundation.errors import InputError
from rules.sigma.compilation import write_cache
from rules.sigma.shipped import COMPILED_NAME, compile_folder, folders

try:
    for folder in folders():
        write_cache(folder / COMPILED_NAME, compile_folder(folder, {}))
except InputError as error:
    sys.exit(str(error))
