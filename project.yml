title: "spacy_headfinal"
description: >-
  Trains, evaluates and packages the Japanese parser. Run `spacy project assets`, then
  `spacy project run train`.
spacy_version: ">=3.8.21,<3.9"

vars:
  name: "headfinal"
  version: "0.1.0"
  gpu_id: -1
  train: "assets/ja_gsd-ud-train.ne.1.spacy"
  dev: "assets/ja_gsd-ud-dev.conllu"
  test: "assets/ja_gsd-ud-test.conllu"
  config: "configs/default.cfg"
  steps: 6000
  # What `evaluate`, `package` and `bundle` work on.
  model: "training/model"

directories: ["assets", "corpus", "training", "metrics", "packages"]

assets:
  - dest: "assets/ja_gsd-ud-train.ne.1.spacy"
    url: "https://raw.githubusercontent.com/UniversalDependencies/UD_Japanese-GSD/fad3ce63a0746a484ca0dbad9ff85eb2ee734fb7/spacy/ja_gsd-ud-train.ne.1.spacy"
    checksum: "e540a9bf5b54c871201a33778b9bd3f6"
    description: "UD Japanese-GSD training set, converted by Megagon Labs (CC BY-SA 4.0)"
  - dest: "assets/ja_gsd-ud-dev.conllu"
    url: "https://raw.githubusercontent.com/UniversalDependencies/UD_Japanese-GSD/r2.9/ja_gsd-ud-dev.conllu"
    checksum: "8856fa60d7d650bdf22e3e247524a906"
    description: "UD Japanese-GSD r2.9 development set (CC BY-SA 4.0)"
  - dest: "assets/ja_gsd-ud-test.conllu"
    url: "https://raw.githubusercontent.com/UniversalDependencies/UD_Japanese-GSD/r2.9/ja_gsd-ud-test.conllu"
    checksum: "75b3eb9147318f24904e4f1497509429"
    description: "UD Japanese-GSD r2.9 test set (CC BY-SA 4.0)"

workflows:
  train: [verify, convert, train-tokenizer, train-parser, calibrate]
  kanayama: [verify, convert, train-tokenizer, kanayama-tables]

commands:
  - name: verify
    help: "Check the treebank against its checksums"
    script:
      - "python -m spacy_headfinal project verify ${vars.train} ${vars.dev} ${vars.test}"

  - name: convert
    help: "Convert the treebank to training data"
    script:
      - "python -m spacy_headfinal convert ${vars.train} --output corpus/train.spacy"
      - "python -m spacy_headfinal convert ${vars.dev} --output corpus/dev.spacy"
    deps: ["${vars.train}", "${vars.dev}"]
    outputs: ["corpus/train.spacy", "corpus/dev.spacy"]

  - name: train-tokenizer
    help: "Train the word segmenter"
    script:
      - "python -m spacy_headfinal train-tokenizer corpus/train.spacy --output training/tokenizer"
    deps: ["corpus/train.spacy"]
    outputs: ["training/tokenizer"]

  - name: train-parser
    help: "Train the classifier"
    script:
      - >-
        python -m spacy train ${vars.config} --output training/default --gpu-id ${vars.gpu_id}
        --paths.train corpus/train.spacy --paths.dev corpus/dev.spacy
        --paths.tokenizer training/tokenizer --training.max_steps ${vars.steps}
    deps: ["${vars.config}", "corpus/train.spacy", "corpus/dev.spacy", "training/tokenizer"]
    outputs: ["training/default/model-last"]

  - name: calibrate
    help: "Fit the probabilities of arcs on the development set"
    script:
      - "python -m spacy_headfinal project calibrate corpus/dev.spacy --model training/default/model-last --output training/model"
    deps: ["corpus/dev.spacy", "training/default/model-last"]
    outputs: ["training/model"]

  - name: evaluate
    help: "Score the trained pipeline on the test set, and write the scores to metrics/"
    script:
      - "python -m spacy_headfinal evaluate ${vars.test} --model ${vars.model} --gpu-id ${vars.gpu_id} --output metrics/raw.json --calibration"
      - "python -m spacy_headfinal evaluate ${vars.test} --model ${vars.model} --gpu-id ${vars.gpu_id} --output metrics/joined.json --join 10"
      - "python -m spacy_headfinal evaluate ${vars.test} --model ${vars.model} --gpu-id ${vars.gpu_id} --output metrics/gold-words.json --gold-words"
      - "python -m spacy_headfinal evaluate ${vars.test} --model ${vars.model} --gpu-id ${vars.gpu_id} --output metrics/gold-bunsetsu.json --gold-bunsetsu"
    deps: ["${vars.test}", "${vars.model}"]
    outputs: ["metrics/raw.json", "metrics/joined.json", "metrics/gold-words.json", "metrics/gold-bunsetsu.json"]

  - name: package
    help: "Build a wheel of the trained pipeline, and one of the plugin that it needs, in packages/"
    script:
      - >-
        python -m spacy package ${vars.model} packages --name ${vars.name} --version ${vars.version}
        --meta-path configs/meta.json --build wheel --force
      - "python -m build --wheel --outdir packages/ja_${vars.name}-${vars.version}/dist ."
    deps: ["${vars.model}"]
    outputs_no_cache: ["packages/ja_${vars.name}-${vars.version}/dist"]

  - name: bundle
    help: "Replace the weights inside spacy_headfinal with those of the trained pipeline"
    script:
      - "python -m spacy_headfinal project bundle ${vars.model} spacy_headfinal/ja/weights"
    deps: ["${vars.model}"]
    no_skip: true

  - name: vectors
    help: "Rebuild the bundled word vectors from ja_ginza; needs the ginza extra"
    script:
      - "python -m spacy_headfinal project vectors ja_ginza spacy_headfinal/ja/weights/vectors"
    outputs: ["spacy_headfinal/ja/weights/vectors"]

  - name: train-published
    help: "Train the parser of Kanayama et al. (2018)"
    script:
      - >-
        python -m spacy train configs/kanayama2018.cfg --output training/published --gpu-id ${vars.gpu_id}
        --paths.train corpus/train.spacy --paths.dev corpus/dev.spacy --paths.tokenizer training/tokenizer
    deps: ["configs/kanayama2018.cfg", "corpus/train.spacy", "corpus/dev.spacy", "training/tokenizer"]
    outputs: ["training/published/model-last"]

  - name: kanayama-tables
    help: "Reproduce the tables of Kanayama et al. (2018) in metrics/kanayama; needs the study extra"
    script:
      - >-
        python -m spacy_headfinal study kanayama corpus/train.spacy ${vars.dev} ${vars.test}
        --tokenizer training/tokenizer --models training/kanayama --output metrics/kanayama
    deps: ["configs/kanayama2018.cfg", "configs/default.cfg", "corpus/train.spacy", "training/tokenizer"]
    outputs: ["metrics/kanayama"]
