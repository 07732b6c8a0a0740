test('proxy', executable('proxy_tests',
  'auto_creation_test.cpp',
  'directory_test.cpp',
  'flow_test.cpp',
  'login_test.cpp',
  'proxy_header_test.cpp',
  'reply_queue_test.cpp',
  dependencies: [doctest_dep, server_dep],
))
