"""Build the chain in a PRISM file with Storm's default settings, and print the chance that `winner` is 1."""

import json
import sys

import stormpy

program = stormpy.parse_prism_program(sys.argv[1])
properties = stormpy.parse_properties("P=? [F winner = 1]", program)
model = stormpy.build_model(program, properties)
result = stormpy.model_checking(model, properties[0], only_initial_states=True)
print(json.dumps({"starter": result.get_value(model.initial_states[0]), "states": model.nr_states}))
