"""Reads ROS 2 bags as the graph's inputs, and writes those inputs as bags, with no ROS."""

from personid_ros.offline.bags.reader import Bag, open_bag, read_bag
from personid_ros.offline.bags.writer import write_bag

__all__ = ["Bag", "open_bag", "read_bag", "write_bag"]
