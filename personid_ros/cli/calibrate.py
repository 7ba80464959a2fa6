"""Fit the model's coefficients to your own data, and compare confidence features.

To use the result in place of the built-in coefficients, set every node's `calibration`
parameter to the file. Active speaker detection is refitted only if --videos is given.

Example:
  personid calibrate --faces photos/ --voices speech/ --output robot.json --report fit.html
"""

from argparse import ArgumentParser, Namespace

from personid_ros.cli import arguments, staging
from personid_ros.cli.output import print_json, progress
from personid_ros.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("--output", type=arguments.path, required=True, metavar="FILE.json", help="what to write")
    add("--both-backends", action="store_true", help="fit the neural and the classic back ends")
    add("--takes", type=staging.count, metavar="N", help="visits per face and set (default: 3)")
    staging.add_staging(parser)


def run(args: Namespace) -> int:
    """Fit, write the file, and print how the features compare."""
    from personid_ros.evaluation.fitting.feature_comparison import compare
    from personid_ros.evaluation.fitting.layers import Fitter
    from personid_ros.evaluation.fitting.lips import fit_lips
    from personid_ros.evaluation.fitting.training_sets import REPEATS, TrainingSets
    from personid_ros.offline.report import Section, write_report
    from personid_ros.scoring.calibration import write_calibration

    if not args.output.parent.is_dir():
        raise InputError(f"{args.output}: its folder does not exist")
    dataset, calibration = None, {}
    lips: dict[str, dict[str, float]] = {}
    sections: list[Section] = []
    for backend in ("neural", "classic") if args.both_backends else (args.backend,):
        options = arguments.options_from(Namespace(**vars(args) | {"backend": backend}))
        cache = staging.cache_from(args, options)
        name = cache.tracker.encoder.backend
        if name != cache.segmenter.encoder.backend:
            raise InputError("face and voice must use the same kind of back end; give --backend")
        dataset = dataset or staging.dataset_from(args).for_fitting()
        fitter = Fitter(TrainingSets(cache, dataset, args.takes or REPEATS), options, progress)
        if args.videos and not lips:  # a mouth moves alike whichever back end has found it
            lips = fit_lips(cache, staging.talkers_from(args), progress)
        fitter.fit.evidence |= lips
        calibration[name] = fitter.run()
        write_calibration(args.output, calibration)
        table, charts = compare(fitter, name)
        sections += [table, *charts]
        if args.json:
            for row in table.rows:
                print_json({"backend": name, **dict(zip(table.header, row, strict=True))})
        else:
            staging.print_tables([table])
    if args.report:
        write_report(args.report, "Calibration", sections)
    return 0
