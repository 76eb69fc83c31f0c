inherit_from: ../../.rubocop.yml

# Each case compiles its own code, under a file name that marks it, since it needs call sites that
# have never run.
Style/EvalWithLocation:
  Enabled: false
Style/DocumentDynamicEvalDefinition:
  Enabled: false
Metrics/BlockLength:
  Enabled: false
