package sqlite

// take returns a connection for the caller alone, until it calls give.
func (db *DB) take() (*conn, error) {
	if c := db.takeIdle(); c != nil {
		return c, nil
	}
	c, err := connect(db.uri, false)
	if err != nil {
		return nil, err
	}
	// A scan reads each page once, so a small cache serves as well as a large
	// one and stays in the processor's own.
	settings := "PRAGMA trusted_schema = OFF; PRAGMA cache_size = 32"
	if db.damage != nil { // this lets SQLite go on in a cut file; the connection still cannot write
		settings = "PRAGMA writable_schema = ON; PRAGMA cell_size_check = ON; " + settings
	}
	if err := c.exec(settings); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (db *DB) takeIdle() *conn {
	db.mu.Lock()
	defer db.mu.Unlock()
	if len(db.idle) == 0 {
		return nil
	}
	c := db.idle[len(db.idle)-1]
	db.idle = db.idle[:len(db.idle)-1]
	return c
}

// maxIdle is the number of connections that are kept between scans. Each is an open
// file, and many databases are read at once, so those that a scan has added are closed.
const maxIdle = 2

func (db *DB) give(c *conn) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if len(db.idle) == maxIdle {
		c.close()
		return
	}
	db.idle = append(db.idle, c)
}
