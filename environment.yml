# From this folder:  conda env create -f environment.yml  &&  conda activate swarm-clustering
name: swarm-clustering
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pip
  # The libraries come from pip, as conda-forge gets their new releases later.
  - pip:
      - --editable .[test]
