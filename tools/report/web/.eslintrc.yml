root: true
extends: eslint:recommended
env: { browser: true, es6: true }
globals: { d3: readonly }
parserOptions: { ecmaVersion: 2020, sourceType: module }
rules:
  curly: error
  eqeqeq: error
  max-len: [error, 120]
  max-lines-per-function: [error, 80]
  no-eval: error
  no-shadow: error
  no-var: error
  prefer-const: error
  quotes: [error, double, avoid-escape]
  semi: error
  # Names come from users, so they enter a page as text nodes only.
  no-restricted-properties:
    - error
    - property: innerHTML
    - property: outerHTML
    - property: insertAdjacentHTML
    - property: html
