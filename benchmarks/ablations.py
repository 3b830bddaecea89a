"""What each part of the research adds: `drp eval` with that part switched off.

python benchmarks/ablations.py SET N
"""

import os
import sys
from pathlib import Path
from unittest.mock import patch

from drp._api.evaluating import evaluate
from drp._eval.figures import figures
from drp._eval.golden import GoldenSet
from drp._reasoners.extractive import ExtractiveReasoner
from drp._records import Plan, SubQuery

WITHOUT = {
    "nothing": patch.dict(os.environ),
    "planning": patch.object(ExtractiveReasoner, "plan", lambda _, q, s: Plan(sub_queries=[SubQuery(text=q.text)])),
    "follow-ups": patch.object(ExtractiveReasoner, "follow_up", lambda *_: []),
    "embeddings": patch.dict(os.environ, DRP_EMBEDDER=os.devnull),
    "reranking": patch.dict(os.environ, DRP_RERANKER=os.devnull),
}

if __name__ == "__main__":
    golden_set = GoldenSet.load(Path(sys.argv[1]), int(sys.argv[2]))
    for part, switched_off in WITHOUT.items():
        with switched_off:
            *_, evaluation = evaluate(golden_set, {}, lambda *_: None)
        found = figures(evaluation.rows)
        print(
            f"without {part}:", *(f"{name} {found[name]:.3f}" for name in ("recall", "precision", "lead")), flush=True
        )
