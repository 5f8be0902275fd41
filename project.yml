title: "spacy_headfinal"
description: >-
  Trains, evaluates and packages the Japanese parser. Run `spacy project assets`, then
  `spacy project run train`.

vars:
  name: "headfinal"
  version: "0.1.0"
  gpu_id: -1
  train: "assets/ja_gsd-ud-train.ne.1.spacy"
  dev: "assets/ja_gsd-ud-dev.conllu"
  test: "assets/ja_gsd-ud-test.conllu"
  config: "configs/default.cfg"
  steps: 6000
  encoder: "FacebookAI/xlm-roberta-base"
  labelled_sentences: 160000
  # The unpacked extra assets. `kyoto` may also be a text file with a paragraph on each line.
  wikipedia: "corpus/WikipediaAnnotatedCorpus-7d87af5ebb4ddb5aca5b6b99f00d66cfa239c570"
  kwdlc: "corpus/KWDLC-c6ae49d29eca4e1134c6676d682adf5ed6a25f5a"
  kyoto: "corpus/BilingualCorpus-e5fcb65f2101efa7ab05ade551d97f6c5af6db7b/wiki_corpus_2.01"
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
  # Archives of a commit are pinned by that commit; GitHub does not keep their bytes stable.
  - dest: "assets/wikipedia-annotated-corpus.zip"
    url: "https://github.com/ku-nlp/WikipediaAnnotatedCorpus/archive/7d87af5ebb4ddb5aca5b6b99f00d66cfa239c570.zip"
    extra: true
    description: "Kyoto University's Wikipedia Annotated Corpus (CC BY-SA 4.0)"
  - dest: "assets/kwdlc.zip"
    url: "https://github.com/ku-nlp/KWDLC/archive/c6ae49d29eca4e1134c6676d682adf5ed6a25f5a.zip"
    extra: true
    description: "Kyoto University Web Document Leads Corpus (for research; never in the weights)"
  - dest: "assets/kyoto-articles.zip"
    url: "https://github.com/venali/BilingualCorpus/archive/e5fcb65f2101efa7ab05ade551d97f6c5af6db7b.zip"
    extra: true
    description: "NICT's Japanese-English Bilingual Corpus of Wikipedia's Kyoto Articles (CC BY-SA 3.0)"

workflows:
  train: [verify, convert, train-tokenizer, train-parser, calibrate]
  kanayama: [verify, convert, train-tokenizer, kanayama-tables]
  transformer: [verify, convert, train-tokenizer, train-transformer]
  ensemble: [verify, convert, train-tokenizer, train-large, combine]
  distil: [verify, convert, convert-wikipedia, train-tokenizer, train-transformer, label, train-student, train-large, relabel, train-distilled]
  ushiku: [convert-wikipedia, convert-kwdlc, ushiku-tables, simulate-suggest]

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
    # Weasel would run two neighbouring variables together, so a plain name stands between them.
    deps: ["${vars.train}", "project.yml", "${vars.dev}"]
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
    deps: ["${vars.test}", "project.yml", "${vars.model}"]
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

  - name: unpack
    help: "Unpack the extra assets, after `spacy project assets --extra`"
    script:
      - "python -m zipfile -e assets/wikipedia-annotated-corpus.zip corpus"
      - "python -m zipfile -e assets/kwdlc.zip corpus"
      - "python -m zipfile -e assets/kyoto-articles.zip corpus"
    deps: ["assets/wikipedia-annotated-corpus.zip", "assets/kwdlc.zip", "assets/kyoto-articles.zip"]

  - name: convert-wikipedia
    help: "Convert the Wikipedia Annotated Corpus, with its parentheticals restored"
    script:
      - "python -m spacy_headfinal convert ${vars.wikipedia}/knp --ids ${vars.wikipedia}/id/train.id --output corpus/wikipedia-train.spacy"
      - >-
        python -m spacy_headfinal convert ${vars.wikipedia}/knp --ids ${vars.wikipedia}/id/dev.id
        --ids ${vars.wikipedia}/id/test.id --output corpus/wikipedia-held-out.spacy
    deps: ["${vars.wikipedia}/id/train.id"]
    outputs: ["corpus/wikipedia-train.spacy", "corpus/wikipedia-held-out.spacy"]

  - name: convert-kwdlc
    help: "Convert KWDLC"
    script:
      - "python -m spacy_headfinal convert ${vars.kwdlc}/knp --ids ${vars.kwdlc}/id/split_for_pas/train.id --output corpus/kwdlc-train.spacy"
      - "python -m spacy_headfinal convert ${vars.kwdlc}/knp --ids ${vars.kwdlc}/id/split_for_pas/dev.id --output corpus/kwdlc-dev.spacy"
    deps: ["${vars.kwdlc}/id/split_for_pas/train.id"]
    outputs: ["corpus/kwdlc-train.spacy", "corpus/kwdlc-dev.spacy"]

  - name: train-transformer
    help: "Train the parser on a transformer; needs the transformers extra"
    script:
      - >-
        python -m spacy train configs/transformer.cfg --output training/transformer --gpu-id ${vars.gpu_id}
        --vars.encoder ${vars.encoder} --paths.train corpus/train.spacy --paths.dev corpus/dev.spacy
        --paths.tokenizer training/tokenizer
    deps: ["configs/transformer.cfg", "corpus/train.spacy", "corpus/dev.spacy", "training/tokenizer"]
    outputs: ["training/transformer/model-last"]

  - name: train-large
    help: "The same on the lower 18 layers of XLM-RoBERTa large, of which 6 stay frozen"
    script:
      - >-
        python -m spacy train configs/transformer.cfg --output training/large --gpu-id ${vars.gpu_id}
        --vars.encoder FacebookAI/xlm-roberta-large --paths.train corpus/train.spacy
        --paths.dev corpus/dev.spacy --paths.tokenizer training/tokenizer
        --components.transformer.model.transformer_config.num_hidden_layers 18
        --training.before_update.frozen_layers 6 --training.max_steps 750 --training.eval_frequency 250
        --training.optimizer.learn_rate.initial_rate 0.00007
        --components.headfinal_parser.learn_rate_scale 30.0
    deps: ["configs/transformer.cfg", "corpus/train.spacy", "corpus/dev.spacy", "training/tokenizer"]
    outputs: ["training/large/model-last"]

  - name: combine
    help: "Join the large transformer's parser and the bundled one in training/ensemble, and calibrate them"
    script:
      - "python -m spacy_headfinal project combine training/large/model-last --output training/combined"
      - "python -m spacy_headfinal project calibrate corpus/dev.spacy --model training/combined --gpu-id ${vars.gpu_id} --output training/ensemble"
    deps: ["corpus/dev.spacy", "training/large/model-last"]
    outputs: ["training/ensemble"]

  - name: label
    help: "Have the transformer pipeline parse raw text. It resumes; empty corpus/labelled to start again"
    script:
      - >-
        python -m spacy_headfinal project label corpus/wikipedia-train.spacy ${vars.kyoto}
        --exclude ${vars.dev} ${vars.test} --sentences ${vars.labelled_sentences}
        --model training/transformer/model-last --gpu-id ${vars.gpu_id} --output corpus/labelled
    deps: ["corpus/wikipedia-train.spacy", "training/transformer/model-last"]
    outputs: ["corpus/labelled"]

  - name: train-student
    help: "Train a small model on those trees, to find the doubtful ones"
    script:
      - >-
        python -m spacy train configs/distilled.cfg --output training/student --gpu-id ${vars.gpu_id}
        --paths.train corpus/train.spacy --paths.dev corpus/dev.spacy --paths.tokenizer training/tokenizer
        --paths.arcs corpus/wikipedia-train.spacy --paths.labelled corpus/labelled
    deps: ["configs/distilled.cfg", "corpus/train.spacy", "corpus/wikipedia-train.spacy", "corpus/labelled", "training/tokenizer"]
    outputs: ["training/student/model-last"]

  - name: relabel
    help: "Have the large transformer parse what the student disputes. It resumes; empty corpus/relabelled to start again"
    script:
      - >-
        python -m spacy_headfinal project relabel corpus/labelled --student training/student/model-last
        --model training/large/model-last --gpu-id ${vars.gpu_id} --output corpus/relabelled
    deps: ["corpus/labelled", "training/student/model-last", "training/large/model-last"]
    outputs: ["corpus/relabelled"]

  - name: train-distilled
    help: "Train and calibrate the model that is bundled, in training/model"
    script:
      - >-
        python -m spacy train configs/distilled.cfg --output training/distilled --gpu-id ${vars.gpu_id}
        --paths.train corpus/train.spacy --paths.dev corpus/dev.spacy --paths.tokenizer training/tokenizer
        --paths.arcs corpus/wikipedia-train.spacy --paths.labelled corpus/relabelled
      - "python -m spacy_headfinal project calibrate corpus/dev.spacy --model training/distilled/model-last --output training/model"
    deps: ["configs/distilled.cfg", "corpus/train.spacy", "corpus/wikipedia-train.spacy", "corpus/relabelled", "training/tokenizer"]
    outputs: ["training/model"]

  - name: ushiku-tables
    help: "Compare the seven strategies of Ushiku et al. (2016) in metrics/ushiku; needs the study extra"
    script:
      - "python -m spacy_headfinal study ushiku corpus/kwdlc-train.spacy corpus/wikipedia-train.spacy corpus/wikipedia-held-out.spacy --output metrics/ushiku/wikipedia"
      - "python -m spacy_headfinal study ushiku corpus/wikipedia-train.spacy corpus/kwdlc-train.spacy corpus/kwdlc-dev.spacy --output metrics/ushiku/web"
    deps: ["corpus/kwdlc-train.spacy", "corpus/wikipedia-train.spacy"]
    outputs: ["metrics/ushiku"]

  - name: simulate-suggest
    help: "Compare suggested decisions with random ones in metrics/suggest; needs the study extra"
    script:
      - "python -m spacy_headfinal study suggest corpus/kwdlc-train.spacy corpus/wikipedia-train.spacy corpus/wikipedia-held-out.spacy --output metrics/suggest"
    deps: ["corpus/kwdlc-train.spacy", "corpus/wikipedia-train.spacy"]
    outputs: ["metrics/suggest"]
