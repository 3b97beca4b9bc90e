autocmd BufNewFile,BufRead *.stn set filetype=stn
