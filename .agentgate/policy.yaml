# yaml-language-server: $schema=../docs/policy.schema.json
version: 1
checks:
  tests:
    run: make test
    verdict: exit-code
    uses: [Makefile, pyproject.toml, action.yml, action/]
gates:
  code: {paths: ["**"], checks: [tests]}
