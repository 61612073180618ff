"""The transform dialect: ops that say how to rewrite other ops."""
