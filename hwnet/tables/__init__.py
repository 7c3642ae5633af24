"""Tables as people save them, in text, workbooks, ARFF and Parquet, whatever they hold."""
