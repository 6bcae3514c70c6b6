"""The built-in rules, by family. A rule is one module, or one package where it has helpers of its own."""
