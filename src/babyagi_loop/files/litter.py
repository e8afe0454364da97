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
program_texts: list[str] = []
"""In a sandbox, the string literals of the running program."""


def is_litter(name: str) -> bool:
    """Returns whether a file or folder of this name is a lock, a thumbnail cache, a swap file or a partial download."""
    return bool(_LITTER.fullmatch(name))


def is_passed_over(name: str, *patterns: str) -> bool:
    """Returns whether a listing leaves a name out: it is litter, and no pattern or text in the program asks for it."""
    return is_litter(name) and not any(_asks_for(text, name) for text in (*patterns, *program_texts))


def _asks_for(text: str, name: str) -> bool:
    """Returns whether `text` spells out what makes the name litter, as "~$*" does and "*.xlsx" does not."""
    parts = re.split(r"[*?/|()]|\.[*+]", re.sub(r"[\\^]|(?<!~)(?<!~\\)\$$", "", text.lower()))
    return any(
        part in name.lower() and any(map(is_litter, (part, f"{part}x", f"{part}x#", f".x{part}", f".x.{part}")))
        for part in parts
        if part
    )
