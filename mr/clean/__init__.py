"""The rules for values that all sources share: names, DOIs, dates and text."""
