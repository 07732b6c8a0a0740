# The root meson.build links these, so that the program is build/topicgate.
cli_sources = files(
  'arguments.cpp',
  'check/broker_mismatches.cpp',
  'check/check.cpp',
  'check/cluster_mismatches.cpp',
  'check/sample_topics.cpp',
  'cluster/inspector.cpp',
  'cluster/requests.cpp',
  'cluster/topics.cpp',
  'explain/explain.cpp',
  'explain/prediction.cpp',
  'main.cpp',
  'offline.cpp',
  'output.cpp',
  'question.cpp',
  'replace_file.cpp',
  'scan/scan.cpp',
  'scan/scanner.cpp',
)

cli_dep = declare_dependency(
  compile_args: '-DTOPICGATE_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [cli11_dep, credentials_dep, conf_dep, fmt_dep, json_dep, tls_dep],
)
