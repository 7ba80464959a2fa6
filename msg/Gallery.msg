# The enrolled people and their templates.

uint64 revision
Person[] people
TemplatesEntry[] templates
