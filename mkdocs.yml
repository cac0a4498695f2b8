site_name: softlink
site_description: Record linkage for pandas
strict: true
theme:
  name: readthedocs
  highlightjs: false
exclude_docs: "*.py"
hooks: [docs/hooks.py]
validation:
  anchors: warn
  omitted_files: warn
  unrecognized_links: warn
markdown_extensions:
  - pymdownx.highlight: { noclasses: true }
  - pymdownx.superfences
  - toc: { permalink: true }
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_options: { warn_unknown_params: false }
            docstring_section_style: list
            filters: ["!^_"]
            heading_level: 2
            members_order: source
            show_bases: false
            show_root_heading: true
            show_source: false
nav:
  - Recipes: index.md
  - Coming from another tool: other-tools.md
  - Using it:
      - Guide: guide.md
      - Fields: fields.md
      - Entities: entities.md
      - Checking a result: checking.md
      - recordlinkage: recordlinkage.md
      - Dask: dask.md
  - Reference:
      - API: api.md
      - Measures, cells, limits and files: reference.md
      - Changelog: changelog.md
  - How it works:
      - Method: method.md
      - Benchmarks: benchmarks.md
      - The paper's table: paper.md
      - Data: data.md
      - Training: training.md
      - Architecture: architecture.md
