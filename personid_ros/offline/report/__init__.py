"""Writes results as one HTML page that needs no network and runs no script."""

from personid_ros.offline.report.chart import Chart
from personid_ros.offline.report.page import Section, Table, write_report

__all__ = ["Chart", "Section", "Table", "write_report"]
