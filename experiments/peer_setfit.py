"""SetFit's predictions for the text track's 300 training rows. It runs apart:

    tverskyml export experiment=text output=results/text_export
    python3.11 -m venv .peers/setfit && .peers/setfit/bin/pip install setfit==1.2.0
    .peers/setfit/bin/python experiments/peer_setfit.py results/text_export results/setfit

It has the other rivals' encoder and steps: 285 of 16 texts, which is 8 pairs, with the embeddings
of words frozen. Its authors' 20 iterations would be four times as many pairs, so its rate is five
times their default. On spare training rows of nlupp_banking, 2e-4 beat that default, and 5e-4
diverged.

The body learns from four fifths of the rows. The rest choose the settings of its logistic head, and
the rule. The head is then fitted again on all the rows.
"""

import tempfile
from functools import partial
from typing import Any

import numpy as np
import torch
from datasets import Dataset
from exported import main, thresholded
from setfit import SetFitModel, Trainer, TrainingArguments
from sklearn.metrics import average_precision_score
from sklearn.model_selection import ParameterGrid, train_test_split

ENGLISH, MULTILINGUAL = "all-MiniLM-L6-v2", "paraphrase-multilingual-MiniLM-L12-v2"
STEPS, PAIRS, RATE = 285, 8, 1e-4
HEADS = ParameterGrid({"C": [1, 4, 16, 64, 256], "class_weight": [None, "balanced"]})


def trained(encoder: str, texts: list[str], Y: Any) -> SetFitModel:
    model = SetFitModel.from_pretrained(
        f"sentence-transformers/{encoder}",
        multi_target_strategy="one-vs-rest",
        normalize_embeddings=True,
        head_params={"max_iter": 5000},
    )
    model.model_body[0].auto_model.get_input_embeddings().requires_grad_(False)
    with tempfile.TemporaryDirectory() as scratch:
        arguments = TrainingArguments(
            scratch,
            batch_size=PAIRS,
            max_steps=STEPS,
            body_learning_rate=RATE,
            report_to="none",
            save_strategy="no",
        )
        rows = Dataset.from_dict({"text": texts, "label": Y.tolist()})
        Trainer(model, arguments, train_dataset=rows).train()
    return model


def peer(encoder: str, X: Any, Y: Any, X_new: Any) -> Any:
    seen, held = train_test_split(np.arange(len(Y)), test_size=0.2, random_state=0)
    model = trained(encoder, X[seen, 0].tolist(), Y[seen])
    vectors, new_vectors = (model.encode(each[:, 0].tolist()) for each in (X, X_new))

    def chances(settings: Any, rows: Any, of: Any) -> np.ndarray:
        model.model_head.estimator.set_params(**settings)
        return model.model_head.fit(vectors[rows], Y[rows]).predict_proba(of)

    trials = [(settings, chances(settings, seen, vectors[held])) for settings in HEADS]
    settings, held_out = max(
        trials, key=lambda trial: average_precision_score(Y[held], trial[1], average="micro")
    )
    final = chances(settings, slice(None), new_vectors)
    tuned = {"encoder": encoder, "steps": STEPS, **settings}
    return Y[held], thresholded(held_out), thresholded(final), tuned


if __name__ == "__main__":
    torch.set_float32_matmul_precision("medium")  # bfloat16, where the processor has it
    main(partial(peer, MULTILINGUAL), "brighter_*", only_folds=[0])
    main(partial(peer, ENGLISH), only_folds=[0])  # the datasets that are left
