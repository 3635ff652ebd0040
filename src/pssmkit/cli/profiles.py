from pssmkit.cli.requests import command_for
from pssmkit.options.profiles import Build, Convert, Extract, Plot

build, convert, extract, plot = map(command_for, (Build, Convert, Extract, Plot))
