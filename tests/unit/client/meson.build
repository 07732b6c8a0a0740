test('client', executable('client_tests',
  'cluster_client_test.cpp',
  dependencies: [client_dep, doctest_dep, threads_dep],
))
