inherit_from: ../../.rubocop.yml

# These programs are there to have odd frames, and busy.rb has a note on every line.
Naming/AsciiIdentifiers:
  Enabled: false
Naming/MethodName:
  Enabled: false
Style/CommentedKeyword:
  Enabled: false
Style/DocumentDynamicEvalDefinition:
  Enabled: false
Style/EvalWithLocation:
  Enabled: false
