"""Networks whose ties, degrees and mixing follow laws of our choice, each beside its target."""

from scipy import stats

import ergmx

school = ergmx.datasets.load("faux.mesa.high")
models = {
    "ties": {"network_stats": "edges", "prob_distr": stats.nbinom(20, 0.1), "population": 50},
    "degrees": {
        "network_stats": ["degreedist"],
        "prob_distr": ["dirmult"],
        "prob_distr_params": [[[5, 20, 15, 10]]],
        "population": 100,
    },
    "like_the_school": ergmx.ccm_target(school, ["degreedist", "mixing"], "Sex"),
}
for name, model in models.items():
    sample = ergmx.sample_ccm(**model, sample_size=1000, seed=1)
    print(sample, end="\n\n")
    sample.plot(type="hist", include_theoretical=True).savefig(f"classes_{name}.png")
