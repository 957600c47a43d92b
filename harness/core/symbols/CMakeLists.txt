perfrig_library(symbols DEPS perfrig_abi ext::dw ext::iberty ext::lzma)
