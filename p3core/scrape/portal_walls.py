"""The wording of "walls": bot checks, cookie banners and the like, served with status 200 instead of an article."""

import re
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Wall:
    """Patterns for the start of a wall's title and for its text.

    `wording` matches only phrases addressed to the visitor, so that a news story about such pages does not match.
    """

    outcome: str
    detail: str
    title: str
    wording: str


WALLS = (
    Wall(
        "bot_check",
        "the site answered with a check for robots",
        r"just a moment|attention required|access (?:to this page has been )?denied|are you a (?:robot|human)"
        r"|pardon our interruption|(?:human|security|bot) (?:verification|check)|captcha|request (?:blocked|rejected)",
        r"(?:verify|verifying|confirm|prove|know|sure)(?: that)? you(?: are|.re) (?:a |not a )?(?:human|robot|bot)"
        r"|checking (?:your browser|if the site connection)|unusual (?:activity|traffic) from your|press (?:&|and) hold"
        r"|security of your connection|think you were a bot|complete the (?:security check|captcha)|ray id"
        r"|you have been blocked|you don.t have permission to access|incapsula incident",
    ),
    Wall(
        "consent_page",
        "the site answered with a request for consent to cookies",
        r"before you continue|your privacy(?: choices)?$|(?:cookie|privacy) (?:consent|settings|preferences|notice)"
        r"|we (?:value|care about) your privacy|consent$",
        r"\bwe(?: and our(?: \w+){0,2} partners| also| will also)? use (?:\w+ ){0,2}cookies"
        r"|\bwe and our (?:\w+ )?partners"
        r"|(?:site|website) uses cookies|(?:accept|reject) all\b|we (?:value|care about) your privacy|your consent"
        r"|our (?:use of cookies|(?:cookie|privacy) policy)"
        r"|(?:manage|change) (?:your )?(?:\w+ )?(?:choices|preferences)"
        r"|(?:privacy|cookie) settings|your personal data|information on a device",
    ),
    Wall(
        "interstitial",
        "the site answered with a page that only leads on to another",
        r"redirecting|redirect notice|please wait|loading\W*$|you are (?:being redirected|(?:now )?leaving)",
        r"you(?: are| will|.re|.ll)(?: not| now| being| be| automatically){1,3} redirected|you are (?:now )?leaving"
        r"|redirecting you|continue to (?:the )?(?:site|article)|skip (?:this )?ad\b"
        r"|(?:enable|turn on) (?:javascript|js)"
        r"|(?:disable|turn off) (?:your|any) ad.?blocker|(?:not available|unavailable) in your (?:country|region)",
    ),
    Wall(
        "not_found",
        "the site answered that the article is gone",
        r"(?:error )?404\b|(?:page|article|story) not found|not found$",
        r"(?:page|article|story|content) (?:that )?you(?: are|.re| were)? (?:looking for|requested)"
        r"|this (?:page|article|story) (?:has been removed|is no longer available|does(?: not|n.t) exist)",
    ),
)

PAYWALL = re.compile(
    r"(?:subscribe|sign (?:in|up)|log ?in|register|account|subscription)\b[^.\n]{0,40} to "
    r"(?:continue|keep reading|unlock|read (?:the (?:full|rest)|this|more|on))|already (?:a subscriber|have an account)"
    r"|to (?:continue|keep) reading|to read the (?:full|rest of th\w{1,2}) (?:story|article)|subscribers only"
    r"|(?:for|to) (?:paid|paying) subscribers|reached your (?:\w+ ){0,3}limit|(?:continue|keep) reading with",
    re.IGNORECASE,
)


def find_wall(title: str, text: str) -> Wall | None:
    """The wall whose wording makes up much of `text`, or whose title the page has along with little other text."""
    sentences = re.split(r"(?<=[.!?]) |\n", text.casefold())
    title = title.casefold().strip()
    for wall in WALLS:
        matching = [sentence for sentence in sentences if re.search(wall.wording, sentence)]
        share = sum(map(len, matching)) / max(len(text), 1)
        if share > 0.4 or (re.match(wall.title, title) and (share > 0.15 or len(text) < 400)):
            return wall
    return None
