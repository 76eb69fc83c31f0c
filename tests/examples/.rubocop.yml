inherit_from: ../../.rubocop.yml

# A workload has the name of its job.
Naming/FileName:
  Enabled: false
