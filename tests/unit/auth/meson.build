test('auth', executable('auth_tests',
  'sasl_client_test.cpp',
  'scram_test.cpp',
  dependencies: [auth_dep, doctest_dep],
))
