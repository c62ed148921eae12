"""The papers that define the methods."""

from typing import NamedTuple


class Reference(NamedTuple):
    key: str
    authors: tuple[str, ...]  # each as "Surname, Initials"
    title: str
    journal: str
    volume: str
    page: str
    year: int

    def __str__(self) -> str:
        surnames = [author.partition(",")[0] for author in self.authors]
        names = " and ".join(filter(None, [", ".join(surnames[:-1]), surnames[-1]]))
        return f"{names}, {self.journal} {self.volume} ({self.year}) {self.page}".rstrip()


def _discussion(key: str, *authors: str) -> Reference:
    title = "Comment on 'Setting confidence intervals for bounded parameters'"
    return Reference(key, authors, title, "Statist. Sci.", "17", "", 2002)


MANDELKERN = Reference(
    "Mandelkern2002", ("Mandelkern, M.",), "Setting confidence intervals for bounded parameters",
    "Statist. Sci.", "17", "149", 2002,
)  # fmt: skip
CASELLA = _discussion("Casella2002", "Casella, G.")
VAN_DYK = _discussion("vanDyk2002", "van Dyk, D. A.")
WOODROOFE_ZHANG = _discussion("WoodroofeZhang2002", "Woodroofe, M.", "Zhang, T.")
MANDEL_RINOTT = Reference(
    "MandelRinott2007", ("Mandel, M.", "Rinott, Y."),
    "On statistical inference under selection bias",
    "Center for the Study of Rationality, Discussion Paper", "473", "", 2007,
)  # fmt: skip
NEYMAN = Reference(
    "Neyman1937", ("Neyman, J.",),
    "Outline of a theory of statistical estimation based on the classical theory of probability",
    "Philos. Trans. Roy. Soc. London Ser. A", "236", "333", 1937,
)  # fmt: skip
GARWOOD = Reference(
    "Garwood1936", ("Garwood, F.",), "Fiducial limits for the Poisson distribution",
    "Biometrika", "28", "437", 1936,
)  # fmt: skip
FELDMAN_COUSINS = Reference(
    "FeldmanCousins1998", ("Feldman, G. J.", "Cousins, R. D."),
    "Unified approach to the classical statistical analysis of small signals",
    "Phys. Rev. D", "57", "3873", 1998,
)  # fmt: skip
GIUNTI = Reference(
    "Giunti1999", ("Giunti, C.",),
    "New ordering principle for the classical statistical analysis of Poisson processes with "
    "background",
    "Phys. Rev. D", "59", "053001", 1999,
)  # fmt: skip
MANDELKERN_SCHULTZ_BOUNDARIES = Reference(
    "MandelkernSchultz2000a", ("Mandelkern, M.", "Schultz, J."),
    "The statistical analysis of Gaussian and Poisson signals near physical boundaries",
    "J. Math. Phys.", "41", "5701", 2000,
)  # fmt: skip
MANDELKERN_SCHULTZ_COVERAGE = Reference(
    "MandelkernSchultz2000b", ("Mandelkern, M.", "Schultz, J."),
    "Coverage of confidence intervals based on conditional probability",
    "J. High Energy Phys.", "11", "036", 2000,
)  # fmt: skip
ROE_WOODROOFE_CONDITIONAL = Reference(
    "RoeWoodroofe1999", ("Roe, B. P.", "Woodroofe, M. B."),
    "Improved probability method for estimating signal in the presence of background",
    "Phys. Rev. D", "60", "053009", 1999,
)  # fmt: skip
ROE_WOODROOFE_BELTS = Reference(
    "RoeWoodroofe2001", ("Roe, B. P.", "Woodroofe, M. B."), "Setting confidence belts",
    "Phys. Rev. D", "63", "013009", 2001,
)  # fmt: skip
READ = Reference(
    "Read2002", ("Read, A. L.",), "Presentation of search results: the CLs technique",
    "J. Phys. G", "28", "2693", 2002,
)  # fmt: skip
ROLKE = Reference(
    "RolkeLopezConrad2005", ("Rolke, W. A.", "López, A. M.", "Conrad, J."),
    "Limits and confidence intervals in the presence of nuisance parameters",
    "Nucl. Instrum. Meth. A", "551", "493", 2005,
)  # fmt: skip
CLOPPER_PEARSON = Reference(
    "ClopperPearson1934", ("Clopper, C. J.", "Pearson, E. S."),
    "The use of confidence or fiducial limits illustrated in the case of the binomial",
    "Biometrika", "26", "404", 1934,
)  # fmt: skip
BLAKER = Reference(
    "Blaker2000", ("Blaker, H.",),
    "Confidence curves and improved exact confidence intervals for discrete distributions",
    "Canad. J. Statist.", "28", "783", 2000,
)  # fmt: skip
