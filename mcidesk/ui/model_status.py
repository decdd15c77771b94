"""The notice shown while the models cannot score."""

from PySide6.QtWidgets import QProgressBar

from mcidesk.language import later, tr
from mcidesk.scoring import encoder
from mcidesk.ui import dialogs
from mcidesk.ui.assessor import Assessor
from mcidesk.ui.widgets import Banner, button

_MEANWHILE = later(
    "You can give tests meanwhile: unsigned visits are scored once the models are ready."
)


class ModelStatus(Banner):
    def __init__(self, assessor: Assessor) -> None:
        progress = QProgressBar(maximum=100)
        progress.setMinimumWidth(220)
        progress.setAccessibleName(tr("Download of the encoder"))
        install, retry = button(tr("Install from a folder…")), button(tr("Try again"))
        super().__init__("", "info", progress, install, retry)
        self._assessor = assessor
        self._progress, self._install, self._retry = progress, install, retry
        install.clicked.connect(self._choose_folder)
        retry.clicked.connect(assessor.models_chosen)
        assessor.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        state, meanwhile = self._assessor.state, tr(_MEANWHILE)
        self._progress.setVisible(state == "downloading")
        self._progress.setValue(round(100 * self._assessor.downloaded))
        self._install.setVisible(state == "no_encoder")
        self._retry.setVisible(state in ("no_encoder", "failed"))
        if state == "downloading":
            size_mb = encoder.SIZE_BYTES / 1e6
            self.say(
                tr(
                    "Downloading the image encoder that the chosen model needs, once "
                    "({size_mb:.0f} MB). {meanwhile}",
                    size_mb=size_mb,
                    meanwhile=meanwhile,
                )
            )
        elif state == "no_encoder":
            self.say(
                tr(
                    "The image encoder that the chosen model needs could not be downloaded. Choose "
                    "another under Models; or, on any computer, save {file_name} from "
                    "huggingface.co/{repository} into a folder, and install it from there. "
                    "{meanwhile}",
                    file_name=encoder.FILE_NAME,
                    repository=encoder.REPOSITORY,
                    meanwhile=meanwhile,
                ),
                "warning",
            )
        elif state == "failed":
            problem = dialogs.sentence(self._assessor.problem)
            self.say(
                tr(
                    "The models cannot run. {problem} {meanwhile}",
                    problem=problem,
                    meanwhile=meanwhile,
                ),
                "danger",
            )
        else:
            self.say("")

    def _choose_folder(self) -> None:
        title = tr("The folder that holds {file_name}", file_name=encoder.FILE_NAME)
        dialogs.choose_folder(self, title, self._assessor.install_encoder)
