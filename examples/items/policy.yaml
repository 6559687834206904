version: 1
checks:
  tests: {run: sh test.sh, verdict: exit-code}
  review: {run: sh agents/review.sh}
gates:
  code: {paths: ["**"], checks: [tests, review]}
items:
  plan: sh agents/plan.sh
  build: sh agents/build.sh
  lead: sh agents/lead.sh
  integrate: sh test.sh
  tries: 2
  budget: 2
