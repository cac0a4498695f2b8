"""Does the affinity of real word vectors help? Needs `pip install sentence-transformers`."""

import pandas as pd
from sentence_transformers import SentenceTransformer

import softlink
from softlink.measures import SoftCardinality, Vectors
from training import tasks

if __name__ == "__main__":
    data = tasks.arguments(__doc__).parse_args().data
    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
    vectors = Vectors(lambda words: model.encode(words, batch_size=512), floor=0.3)
    rows = []
    for task in tasks.load(data, "autofj"):
        for name, affinity in {"bigrams": "bigrams", "vectors": vectors, "both": ["bigrams", vectors]}.items():
            measure = SoftCardinality(affinity=affinity)
            linker = softlink.Linker(task.on, measure=measure, progress=False).fit(task.left, task.right)
            best = linker.candidates_["score"].groupby(level=1).idxmax()
            first = task.pairs.isin(best.tolist()).mean()
            rows.append((name, softlink.evaluate(linker.match(), task.pairs)["f1"], first))
    table = pd.DataFrame(rows, columns=["affinity", "F1", "true partner scores highest"])
    tasks.print_table(table.groupby("affinity", sort=False).mean())
