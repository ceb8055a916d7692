# What conText needs before it can start: tokens, counts of pairs, and the words around each mention.
# Arguments: a file with a text on each line, and then the groups' words.
suppressPackageStartupMessages(library(quanteda))
arguments <- commandArgs(trailingOnly = TRUE)
quanteda_options(threads = 1)

texts <- readLines(arguments[1], encoding = "UTF-8")
words <- tokens_tolower(tokens(texts, remove_punct = TRUE))
commonest <- names(topfeatures(dfm(words), 10000))
pairs <- fcm(tokens_keep(words, commonest, valuetype = "fixed", padding = TRUE), "window", window = 6)
mentions <- kwic(words, arguments[-1], window = 6, valuetype = "fixed")
cat("  quanteda", format(packageVersion("quanteda")), "found", nrow(mentions), "mentions\n")
