"""One front end a language. Each lowers syntax to the nodes of `program`, and evaluates nothing."""
