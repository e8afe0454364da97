"""Which names belong to files that programs leave in a folder, and that no person counts among its contents."""

import re

_LITTER = re.compile(
    r"""
      ~\$.+ | ~wr[a-z]\d+\.tmp | \.~lock\..+\# | .+\.laccdb                # Locks of Office and LibreOffice
    | \.ds_store | \._.+ | __macosx | icon\r | \.localized                 # macOS
    | \.spotlight-v100 | \.fseventsd | \.trashes | \.temporaryitems
    | (?:eh)?thumbs\.db | desktop\.ini | \$recycle\.bin | .+:zone\.identifier  # Windows
    | \.directory | \.trash-\d+ | \.nfs[0-9a-f]{8,} | \.fuse_hidden[0-9a-f]+ | \.goutputstream-\w+  # Linux
    | \..+\.sw[a-p] | \..+\.kate-swp | \.\#.+ | \#.+\# | .+~               # Editors
    | .+\.(?:crdownload|part|partial|opdownload|filepart|!qb|!ut)          # Downloads that are not finished
    | \.syncthing\..+\.tmp
    """,
    re.VERBOSE | re.IGNORECASE,
)


def is_litter(name: str) -> bool:
    """Returns whether a file or folder of this name is a lock, a thumbnail cache, a swap file or a partial download."""
    return bool(_LITTER.fullmatch(name))
