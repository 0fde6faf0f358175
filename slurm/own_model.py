"""An example: the learning curve of your own estimator, with its trials shared among the ranks.

    sbatch --nodes=2 --ntasks-per-node=32 slurm/leanset.sbatch slurm/own_model.py flows.csv curve.h5

It also runs as it is under mpirun, or on the cores of one machine without a launcher.
"""

import sys

import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier

import leanset

data, archive = sys.argv[1:]
frame = pd.read_csv(data)
# `output` keeps a checkpoint beside the archive, from which a requeued job resumes.
# `details` prints the answer once, on the first rank.
leanset.curve(frame, classifier=ExtraTreesClassifier(n_estimators=20), output=archive, details=True)
