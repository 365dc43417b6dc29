"""What a brief is about: a topic or a search, in a period."""

import datetime as dt
import re

from p3core.topics.names import listed_topic
from tasks.analyse.wording import on_topic
from warehouse.search import Query, within


class Subject:
    def __init__(self, text: str, since: dt.date | None = None, until: dt.date | None = None) -> None:
        self.topic, self.since, self.until = listed_topic(text), since, until
        self.name = self.topic or " ".join(text.split())
        self.period = within(since, until)
        self.condition = on_topic(self.topic) if self.topic else Query(text).condition

    @property
    def slug(self) -> str:
        return "-".join(re.findall(r"[^\W_]+", self.name.lower()))[:60]
