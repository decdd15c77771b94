from PySide6.QtWidgets import QDialogButtonBox

from mcidesk import language
from mcidesk.ui import languages


def test_the_language_is_chosen_before_unlocking_and_is_kept(newcomer):
    newcomer.press("Español")
    assert newcomer.button("Español").isChecked()
    languages.speak("en")
    languages.speak_as_saved()
    assert language.current() == "es"
    box = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    assert box.buttons()[0].text() == "Cancelar"


def test_changing_it_in_settings_keeps_the_place(user):
    user.go("settings")
    before = user.window.workspace
    user.press("ไทย")
    assert user.window.workspace is not before
    assert user.window.workspace.place.page == "settings"
    assert user.button("ไทย").isChecked()
