"""The forms in which Python callers may give profiles and their own tables."""

from typing import Any

from pssmkit.core.features import Features
from pssmkit.core.profile_set import ProfileSet
from pssmkit.formats.inputs import read_profiles
from pssmkit.formats.tables import read_feature_table


def as_profiles(profiles: Any) -> ProfileSet:
    return profiles if isinstance(profiles, ProfileSet) else read_profiles(profiles)


def as_table(table: Any, profiles: ProfileSet) -> Features | None:
    return None if table is None else read_feature_table(table, profiles)
