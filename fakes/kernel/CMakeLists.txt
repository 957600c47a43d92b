perfrig_library(mock_kernel COLD DEPS perfrig_kernel)
