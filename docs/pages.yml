# Copy to .github/workflows/pages.yml, and under Settings > Pages choose "GitHub Actions".
name: Publish the course

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read
  pages: write
  id-token: write

concurrency:
  group: pages

jobs:
  publish:
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    env:
      HMMTEACH_CACHE: .hmmteach-cache
    steps:
      - uses: actions/checkout@v7
      - uses: astral-sh/setup-uv@v10.4.0  # it has no tag for a major version alone
      - uses: actions/cache@v6
        with:
          path: .hmmteach-cache
          key: hmmteach-${{ github.sha }}
          restore-keys: hmmteach-

      # In a fork of hmmteach, this publishes the course. In a repository of your own notebooks:
      #   uvx --from git+URL-OF-HMMTEACH hmmteach export . --live -o hmm-site
      - run: uv run hmmteach export --live -o hmm-site

      # Unlike upload-pages-artifact, this keeps hidden folders, which hold the editor's models.
      - run: tar --directory hmm-site --create --file artifact.tar .
      - uses: actions/upload-artifact@v7
        with:
          name: github-pages
          path: artifact.tar
      - id: deploy
        uses: actions/deploy-pages@v5
