# The benchmark compiles its own optimised copy. This one is for the warnings and for lint.
executable('wire',
  'broker.cpp',
  'crowd.cpp',
  'link.cpp',
  'load.cpp',
  'main.cpp',
  'messages.cpp',
  'relay.cpp',
  include_directories: root,
  dependencies: [openssl_dep, threads_dep],
)
