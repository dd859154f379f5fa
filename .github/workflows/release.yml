name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - name: The tag is the version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: env -u CI npm test
      - run: npm run release -- --url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/v{version}"
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file release/notes.md release/*.tgz release/install.* release/checksums.txt
        env:
          GH_TOKEN: ${{ github.token }}
