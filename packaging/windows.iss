; Inno Setup's script for the Windows installer. After `python packaging/run.py build`:
;     iscc /DVersion=0.2.0 packaging\windows.iss
; Uninstalling leaves the patients' records, which lie in the user's own data folder.

[Setup]
AppId=MCIDesk
AppName=MCI Desk
AppVersion={#Version}
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
DefaultDirName={autopf}\MCI Desk
DisableProgramGroupPage=yes
OutputBaseFilename=mcidesk-{#Version}-setup
OutputDir=..\dist
PrivilegesRequired=lowest
PrivilegesRequiredOverridesAllowed=dialog
SolidCompression=yes
UninstallDisplayIcon={app}\MCI Desk.exe
WizardStyle=modern

[InstallDelete]
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "..\dist\mcidesk\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\MCI Desk"; Filename: "{app}\MCI Desk.exe"
Name: "{autodesktop}\MCI Desk"; Filename: "{app}\MCI Desk.exe"

[Run]
Filename: "{app}\MCI Desk.exe"; Description: "Open MCI Desk"; Flags: postinstall nowait skipifsilent
