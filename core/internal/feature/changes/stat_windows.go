package changes

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

// gitRecordsCtime is false, as Git for Windows has the time of creation in its place.
const gitRecordsCtime = false

// storedMode returns the mode that a file has once it is given this one. Windows
// keeps only whether a file is read-only.
func storedMode(mode fs.FileMode) fs.FileMode {
	switch {
	case mode&fs.ModeSymlink != 0:
		return fs.ModeSymlink
	case mode&0o200 == 0:
		return 0o444
	}
	return 0o666
}

// A handle stands for a folder.
type handle string

func openFolder(path string) (handle, error) { return handle(path), nil }

func (handle) close() {}

// names lists the folder, in order.
func (h handle) names() (names []string, err error) {
	entries, err := os.ReadDir(string(h))
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names, err
}

func (h handle) lstat(name string) (stamp, bool) { return lstat(filepath.Join(string(h), name)) }

// basicInfo is FILE_BASIC_INFO, which alone has the time of the last change of any kind.
type basicInfo struct {
	_, _, _ windows.Filetime
	changed windows.Filetime
	_       uint64
}

// lstat returns the stamp of a file, link or folder. Nothing else counts as there.
func lstat(path string) (stamp, bool) {
	file, err := openToInspect(path)
	if err != nil {
		return stamp{}, false
	}
	defer windows.CloseHandle(file) //nolint:errcheck // nothing was written
	var info windows.ByHandleFileInformation
	if windows.GetFileInformationByHandle(file, &info) != nil {
		return stamp{}, false
	}
	s := stamp{
		size:  int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow),
		mtime: info.LastWriteTime.Nanoseconds(),
		inode: uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow),
	}
	var basic basicInfo
	err = windows.GetFileInformationByHandleEx(file, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic)))
	hasCtime := err == nil && basic.changed != windows.Filetime{} // FAT has none
	switch {
	case info.FileAttributes&windows.FILE_ATTRIBUTE_REPARSE_POINT != 0 && isLink(path):
		s.mode = fs.ModeSymlink
	case info.FileAttributes&windows.FILE_ATTRIBUTE_DIRECTORY != 0:
		s.mode = fs.ModeDir | fs.ModePerm
	case info.FileAttributes&windows.FILE_ATTRIBUTE_READONLY != 0:
		s.mode, s.linked = 0o444, info.NumberOfLinks > 1
	default:
		s.mode, s.linked = 0o666, info.NumberOfLinks > 1
	}
	switch {
	case hasCtime:
		s.ctime = basic.changed.Nanoseconds()
	case !s.mode.IsDir(): // a folder with no ctime is listed every time
		s.ctime = s.mtime
	}
	return s, true
}

// openToInspect asks for no access, and so succeeds while another program has the file open.
func openToInspect(path string) (windows.Handle, error) {
	path = filepath.Clean(path)
	// This prefix lifts the limit on a path's length, and takes a name such as nul as it is.
	if share, remote := strings.CutPrefix(path, `\\`); remote {
		path = `\\?\UNC\` + share
	} else {
		path = `\\?\` + path
	}
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return 0, err
	}
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	return windows.CreateFile(name, 0, shareAll, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS|windows.FILE_FLAG_OPEN_REPARSE_POINT, 0)
}

// isLink tells a symbolic link or a junction from other reparse points, such as OneDrive's files.
func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}
