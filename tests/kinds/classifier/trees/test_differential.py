"""Models drawn at random from three libraries: each agrees with its own, or is truly refused.

`HWNET_TREE_SEEDS=600` draws more.
"""

import os

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn import ensemble
from sklearn.tree import DecisionTreeClassifier

import hwnet
from tests.kinds.classifier.trees.models import clear, texts

SEEDS = int(os.environ.get("HWNET_TREE_SEEDS", "24"))
NUMBERS = {
    "real": lambda level, noise: level + noise,
    "decimal": lambda level, noise: (level / 10 + noise / 10).round(1),
    "count": lambda level, noise: level,
    "time": lambda level, noise: 1_700_000_000 + 40 * level + (20 * noise).astype(int),
    "huge": lambda level, noise: (level + noise) * 1e30,
    "flag": lambda level, noise: level > 2,
}
CATEGORIES = {
    "words": (["vane", " gear", "jet, small", "NA pump", "lobe", "07"], False),
    "bores": ([40, 2, 17, 3, -5, 0], False),
    "serials": ([2**31 - 9 + step for step in range(6)], False),
    "grades": (["low", "fair", "mid", "good", "high", "top"], True),
    "ratings": ([50, 40, 30, 20, 10, 5], True),
}
LIBRARIES = ["xgboost", "lightgbm", "histogram", "xgboost", "lightgbm", "scikit"]


def drawn(seed):
    """A fitted model, a table for its import, and new rows."""
    random = np.random.default_rng(seed)
    library, rows, classes = LIBRARIES[seed % 6], 900, random.integers(2, 4)

    def pick(*options):
        return options[random.integers(len(options))]

    kinds = [*NUMBERS, *(CATEGORIES if library != "scikit" else ())]
    boosts = library != "scikit" or pick(True, False)
    takes_gaps = library != "scikit" or not boosts
    columns, merit = {}, random.normal(size=rows)
    for kind in random.choice(kinds, 4, replace=False).tolist():
        level = random.integers(6, size=rows)
        gaps = random.random(rows) < pick(0, 0.15) * takes_gaps * (kind != "flag")
        merit += random.normal(size=7)[np.where(gaps, 6, level)] * 2
        if kind in CATEGORIES:
            columns[kind] = pd.Categorical.from_codes(np.where(gaps, -1, level), *CATEGORIES[kind])
        else:
            columns[kind] = pd.Series(NUMBERS[kind](level, random.normal(size=rows))).mask(gaps)
    X, y = pd.DataFrame(columns), pd.qcut(merit, classes, labels=False)
    stops, fitting = pick(True, False), {}
    usual = {"n_estimators": 6, "max_depth": 3, "random_state": seed}
    boosting = usual | {"learning_rate": pick(0.3, 1.6)}
    if library == "xgboost":
        form = pick({}, {"booster": "dart", "rate_drop": 0.4}, {"num_parallel_tree": 2})
        stopping = {"early_stopping_rounds": 1 if stops else None}
        model = xgboost.XGBClassifier(**boosting | form | stopping, enable_categorical=True)
        fitting = {"eval_set": [(X[300:400], y[300:400])], "verbose": False}
    elif library == "lightgbm":
        forest = {"boosting_type": "rf", "subsample": 0.7, "subsample_freq": 1}
        form = pick({}, {}, {"use_missing": False}, forest)
        stopping = {"early_stopping_round": int(stops), "min_data_per_group": 5, "verbose": -1}
        model = lightgbm.LGBMClassifier(**boosting | form | stopping, n_jobs=1)
        if stops:
            model.set_params(early_stopping_round=0).fit(X[:300], y[:300])
            model.booster_.best_iteration = 3
    elif library == "histogram":
        boosting["max_iter"] = boosting.pop("n_estimators")
        boosting["l2_regularization"] = 1  # or its leaves can grow past what 16 bits resolve
        model = ensemble.HistGradientBoostingClassifier(
            **boosting, early_stopping=stops, n_iter_no_change=1, max_bins=pick(15, 63)
        )
    elif boosts:
        model = ensemble.GradientBoostingClassifier(**boosting, n_iter_no_change=pick(1, None))
    else:
        forests = ensemble.RandomForestClassifier(**usual), ensemble.ExtraTreesClassifier(**usual)
        model = pick(*forests, DecisionTreeClassifier(max_depth=6, random_state=seed))
    if not hasattr(model, "booster_"):
        model.fit(X[:300], y[:300], **fitting)
    return model, X[400:600], X[600:], pick


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_drawn_model_agrees_with_its_library_on_new_rows(seed, tmp_path):
    original, table, rows, pick = drawn(seed)
    source, saved = original, getattr(original, "booster_", original)
    if hasattr(saved, "save_model") and pick(True, True, False):
        source = tmp_path / (pick("m.json", "m.ubj") if saved is original else "m.txt")
        saved.save_model(source)
    table.to_csv(tmp_path / "rows.csv", index=False)
    given = pick(None, table, tmp_path / "rows.csv")
    try:
        model = hwnet.convert(source, tmp_path / "m.sllp", table=given, leaf_bits=16)
    except hwnet.InputError as error:
        # The only true reason among these models, whose advice must then work.
        assert "which columns its lists" in str(error) and given is not table
        assert any(dtype.name == "category" for dtype in table.dtypes)
        model = hwnet.convert(source, tmp_path / "m.sllp", table=table, leaf_bits=16)
    assert hwnet.read(tmp_path / "m.sllp") == model
    sure = clear(original.predict_proba(rows))
    assert sure.mean() > 0.5
    assert model.predict(rows[sure]) == texts(original.predict(rows[sure]))
