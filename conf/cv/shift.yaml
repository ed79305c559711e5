# Each dataset by its time_column, or else by its group_column. Methods estimate their own loss too.
kind: shift
folds: 3
max_train_rows: 6000
max_test_rows: 3000
shuffled: false  # true deals each fold's rows at random, to show how far that flatters
find_copies: true  # in your own data, copies and rows with one identifier stay in one fold
