# What tracker="lighttrack" stands for in ultralytics. To change an option, add it to a copy of this file.
tracker_type: lighttrack
